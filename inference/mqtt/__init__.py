"""Sending a station's events to an MQTT broker, and following them from elsewhere."""
