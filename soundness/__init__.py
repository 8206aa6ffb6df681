"""The soundness campaign and mutation testing. docs/soundness.md describes both."""
