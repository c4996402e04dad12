"""What runs the chat network: OpenVINO in int8 on a CPU, or torch."""
