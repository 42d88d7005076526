"""What a running pipeline reports, panel by panel."""
