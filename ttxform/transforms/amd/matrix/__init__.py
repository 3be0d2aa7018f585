"""How dots become AMD's matrix instructions."""
