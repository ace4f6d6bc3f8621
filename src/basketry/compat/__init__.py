"""Other libraries' interfaces over basketry, so that a program moves by a change of import."""
