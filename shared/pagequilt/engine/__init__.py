"""Pure functions from pages to components, matches, clips and changes. No I/O."""
