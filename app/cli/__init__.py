"""The command line. Modules here import their heavy parts late, so that help answers at once."""
