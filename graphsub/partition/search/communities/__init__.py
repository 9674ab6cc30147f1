"""What the multilevel search does for modularity, the normalized cut and connected clusters."""
