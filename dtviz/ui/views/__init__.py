"""The widgets and views that several pages share."""
