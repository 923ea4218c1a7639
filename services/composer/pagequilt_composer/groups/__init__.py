"""Groups: fields that were picked on one page, followed on its siblings and shown as a table."""
