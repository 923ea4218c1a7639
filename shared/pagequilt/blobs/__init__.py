"""What is stored as bytes: the bodies of snapshots, and clips."""
