"""The parts that every screen is built from. Import each from its own module to keep start-up short."""
