"""How `segment`, `track` and `extract` get their pages, and read them within limits."""
