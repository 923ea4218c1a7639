"""Personal pages: arranging, showing and sharing them."""
