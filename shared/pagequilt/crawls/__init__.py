"""What a crawl keeps, and the exports and report that the API and the command both make."""
