"""What every figure is drawn with: panels, their scales and the colours."""
