"""Whether a model may ship, and which one should. Each gate and verdict gives a finding."""
