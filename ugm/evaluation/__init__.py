"""What a trained matcher is worth: scores, doubtful annotations, and pictures of both."""
