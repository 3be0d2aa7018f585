"""What `ttxform layout` shows: who holds which element, as text, JSON and SVG."""
