"""What makes points: shapes with exact references, flows, KS fields and digits."""
