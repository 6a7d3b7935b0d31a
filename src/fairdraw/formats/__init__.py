"""All that fairdraw stores, each format's reader beside its writer."""
