"""The rules of online strategic classification, written once."""
