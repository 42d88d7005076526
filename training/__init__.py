"""Studies, and the offline work that turns them into models and results."""
