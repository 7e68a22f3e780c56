"""What a process does beside requests: starting, rounds, health and backups."""
