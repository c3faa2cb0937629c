# Figure 1 of Beryozkin et al. (2019), in version 1 of the format.
# Files like this one are in users' workspaces: never regenerate it.
version: 1
tags:
  Name: [First Name, Last Name] # a comment beside a tag
  # A comment above a tag.
  Location: [Address, Hospital]
  Address: [Street, City]
  Age: [Age>90]
  Date: []
tagsets:
  T1: [Name, Street, City, Hospital, Age>90]
  T2: [First Name, Last Name, Address, Age]
  T3: {PER: Name, LOC: Location, DATE: Date} # a comment beside a tag-set
