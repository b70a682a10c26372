"""Results for people and programs: terminal, HTML, JSON and JUnit."""
