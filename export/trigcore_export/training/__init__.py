"""What every pipeline shares on the way from labelled works to a bundle."""
