"""A tree told one question at a time, for people who have never heard of entropy."""
