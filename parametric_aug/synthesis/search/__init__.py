"""The search for programs: bottom-up enumeration, witness functions and the budget."""
