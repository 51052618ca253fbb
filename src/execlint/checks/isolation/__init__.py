"""XEC301 to XEC303: sandboxes that are open, passed over or never entered."""
