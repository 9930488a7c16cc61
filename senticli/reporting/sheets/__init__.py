"""Sheets for people to code: drawing one, and finding its rows among the posts again."""
