"""What the channels of a stream, or the columns of a table, mean."""
