"""What every dialect is built from: attributes, builtin types, locations and the op base class."""
