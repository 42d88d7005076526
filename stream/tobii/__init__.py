"""A Tobii screen-based tracker, through the Tobii Pro SDK. Untested on hardware."""
