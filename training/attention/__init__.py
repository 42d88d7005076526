"""What human attention is worth to a network: gaze maps, explanations, GAT and KAR."""
