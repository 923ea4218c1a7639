"""What every service is built from: its runtime, background work and probes."""
