"""What the browser's player is sent: panels, formulas and the payload that holds them."""
