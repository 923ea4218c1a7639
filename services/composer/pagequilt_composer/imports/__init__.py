"""Taking over the watches of other tools. `transfer` has pagequilt's own export."""
