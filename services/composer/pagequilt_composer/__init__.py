"""The API, accounts, personal pages, deliveries and the screens."""
