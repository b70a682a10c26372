"""What is simulated: mechanisms, oracles, protocols and adversaries."""
