"""How `segment` and `track` get their pages, and read them within limits."""
