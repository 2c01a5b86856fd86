"""Result tables and published figures."""
