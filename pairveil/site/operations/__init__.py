"""What the operator of a site does: back it up, restore it and check it."""
