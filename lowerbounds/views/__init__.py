"""Text, pages and figures for people. They are made from results and traces, and decide no verdict."""
