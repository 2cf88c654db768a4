"""The native-messaging host, through which a browser extension reaches the model."""
