"""From other tools' filters to picks. It runs in a worker process, once for each watch."""
