version: 1
tags:
  Name: [First, Last]
  Location: [Address, Hospital]
  Address: [Street, City]
  Age: [Age>90]
tagsets:
  T1: [Name, Street, City, Hospital, Age>90]
  T2: [First, Last, Address, Age]
  T3: {PER: Name, LOC: Location}
