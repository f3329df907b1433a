"""scikit-learn estimators over Project, and the public recommend, save and load."""
