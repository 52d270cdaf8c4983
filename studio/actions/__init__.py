"""What a person can do, with a module for each area. The window, the commands and the API all come through here."""
