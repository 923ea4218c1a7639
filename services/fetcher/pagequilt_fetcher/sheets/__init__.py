"""Getting the stylesheets that a page needs in order to be read."""
