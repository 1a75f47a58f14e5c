"""The version of the package. Raise it with any change to what a stage makes, so that homes make that anew."""

VERSION = "0.4.0"
