"""The space `slots`, in which each word is predicted from its arcs and its topic."""
