"""What a visitor sees: a browser's picture of a page, turned into HTML, text and links."""
