"""What every other package shares: errors, statuses, results, events and version order."""
