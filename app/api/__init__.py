"""The public Python API. Import it from `gazeshot` itself."""
