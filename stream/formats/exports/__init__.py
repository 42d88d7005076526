"""Tables of gaze samples: Tobii's exports, SDK dumps and plain tables. One reader takes them all."""
