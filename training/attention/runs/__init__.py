"""Long runs: their settings, their jobs, and where those are carried out."""
